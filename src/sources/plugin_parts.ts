// What a plugin can hold.

export const PLUGIN_MANIFEST = /^(?:\.[\w-]*plugin\/)?plugin\.json$/i;
/** How its texts name its folder. */
export const PLUGIN_ROOT = /\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g;

/** What only Claude's plugin system runs: in words, by its key in a manifest, and by its usual place. */
export const CLAUDES_OWN = [
  ["language servers", "lspServers", ".lsp.json"],
  ["monitors", "monitors", "monitors"],
  ["programs for PATH", "bin", "bin"],
  ["settings", "settings", "settings.json"],
  ["channels", "channels", undefined],
] as const;

export const PLUGIN_PARTS = [
  ["hooks", "hooks", "hooks"],
  ["MCP servers", "mcpServers", ".mcp.json"],
  ...CLAUDES_OWN,
  ["subagents", "agents", "agents"],
  ["commands", "commands", "commands"],
  ["more skills", "skills", "skills"],
  ["output styles", "outputStyles", "output-styles"],
] as const;
