-- Written by kitbag, from `wezterm.schemes` in your profile. It gives each window the colour scheme of the Claude
-- profile that runs in its active pane.
local wezterm = require("wezterm")

local VARIABLE = "kitbag_theme"
local schemes = { --[[SCHEMES]] }

-- Setting an override runs the whole config again, so what must be remembered lives in wezterm.GLOBAL.
local function recall(window, what)
  local value = wezterm.GLOBAL[VARIABLE .. what .. window:window_id()]
  return value ~= "" and value or nil
end

local function remember(window, what, value)
  wezterm.GLOBAL[VARIABLE .. what .. window:window_id()] = value or ""
end

local function follow(window, pane)
  -- A pane that has just closed cannot be asked.
  local open, variables = pcall(function() return pane:get_user_vars() end)
  if not open then return end
  local wanted = schemes[variables[VARIABLE] or ""]
  local applied = recall(window, "_applied_")
  if wanted == applied then return end

  local overrides = window:get_config_overrides() or {}
  -- A scheme that we did not set is the user's, and comes back on reset.
  if applied == nil or overrides.color_scheme ~= applied then remember(window, "_own_", overrides.color_scheme) end
  remember(window, "_applied_", wanted)
  local scheme = wanted or recall(window, "_own_")
  if overrides.color_scheme == scheme then return end
  overrides.color_scheme = scheme
  window:set_config_overrides(overrides)
end

wezterm.on("update-status", follow)
wezterm.on("user-var-changed", function(window, _, name)
  if name == VARIABLE then follow(window, window:active_pane()) end
end)
wezterm.add_to_config_reload_watch_list( --[[PATH]] )
