-- A stand-in for the part of WezTerm's documented API that the module uses.
local handlers
wezterm = { home_dir = HOME, GLOBAL = {}, watched = {} }
function wezterm.on(event, handler)
  handlers[event] = handlers[event] or {}
  table.insert(handlers[event], handler)
end
function wezterm.config_builder() return {} end
function wezterm.add_to_config_reload_watch_list(path) wezterm.watched[path] = true end
package.loaded.wezterm = wezterm

-- Each load starts with no handlers. Only GLOBAL lasts.
function load_config()
  handlers = {}
  config = dofile(CONFIG)
  assert(type(config) == "table", "the config must return a table")
end

function emit(event, ...)
  for _, handler in ipairs(handlers[event] or {}) do
    if handler(...) == false then error("a handler kept the user's own from running") end
  end
end

local function copy(from)
  local to = {}
  for key, value in pairs(from) do to[key] = value end
  return to
end

function new_pane()
  local pane = { variables = {} }
  function pane:get_user_vars() return copy(assert(self.variables, "no such pane")) end
  return pane
end

local windows = 0
function new_window(overrides)
  windows = windows + 1
  local window = { id = windows, overrides = overrides, sets = 0, pane = new_pane() }
  function window:window_id() return self.id end
  function window:active_pane() return self.pane end
  function window:get_config_overrides() return self.overrides and copy(self.overrides) end
  function window:set_config_overrides(new)
    self.overrides, self.sets = copy(new), self.sets + 1
    load_config()
  end
  function window:focus(pane)
    self.pane = pane
    emit("update-status", self, pane)
  end
  function window:send(name, value, pane)
    pane = pane or self.pane
    pane.variables[name] = value
    emit("user-var-changed", self, pane, name, value)
  end
  function window:scheme() return tostring((self.overrides or {}).color_scheme) end
  return window
end

load_config()
window = new_window()
