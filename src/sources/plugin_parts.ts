// What a plugin can hold.

export const PLUGIN_MANIFEST = /^(?:\.[\w-]*plugin\/)?plugin\.json$/i;
/** Claude's place first, then Codex's. */
export const MANIFEST_FILES = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"] as const;
export const MARKETPLACE_FILES = [".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json"] as const;
/** Makes a plugin an extension for Gemini too. */
export const EXTENSION_MANIFEST = "gemini-extension.json";
/** How its texts name its folder. */
export const PLUGIN_ROOT = /\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g;

/** What only Claude's plugin system runs: in words, by its key in a manifest, and by its usual place. */
export const CLAUDES_OWN = [
  ["language servers", "lspServers", ".lsp.json"],
  ["monitors", "monitors", "monitors"],
  ["programs for PATH", "bin", "bin"],
  ["settings", "settings", "settings.json"],
  ["channels", "channels", undefined],
  ["workflows", "workflows", "workflows"],
  ["themes", "themes", "themes"],
  ["experimental parts", "experimental", undefined],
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
