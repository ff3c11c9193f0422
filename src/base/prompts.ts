// Slow to load: import it only when there is a question to ask.
import { updateSettings } from "@clack/prompts";

// Ctrl-D closes the input, after which a prompt would wait for ever.
updateSettings({ aliases: { "\x04": "cancel" } });

export { confirm, isCancel, multiselect, select } from "@clack/prompts";
