// Harmless text that looks like a secret.
import type { MadeUp, Sample } from "./made_up.ts";

function linesOf(file: string, ...lines: string[]): Sample[] {
  return lines.map((line) => [file, line]);
}

export function lookAlikes({ mixed, hex, base64, urlSafe, uuid, upper }: MadeUp): Sample[] {
  return [
    ...linesOf(
      "CLAUDE.md",
      `The key change is in commit ${hex(40)}.`,
      `Pin the image to node@sha256:${hex(64)}`,
      `The Notion database id is ${hex(32)}.`,
      `See https://docs.google.com/document/d/1${urlSafe(43)}/edit`,
      `Watch https://www.youtube.com/channel/UC${urlSafe(22)}`,
      `See https://gist.github.com/me/${hex(32)}`,
      `![logo](data:image/png;base64,${base64(120)})`,
      `ssh-ed25519 AAAAC3${base64(62)} me@laptop`,
      `My GPG key is ${hex(40).toUpperCase()}`,
      `Use the publishable key pk_live_${mixed(24)} and the price price_${mixed(24)}.`,
      `Post in channel C${upper(10)}.`,
      `-----BEGIN CERTIFICATE-----\n${base64(64)}\n${base64(20)}\n-----END CERTIFICATE-----`,
      `A key file starts with -----BEGIN RSA ${"PRIVATE"} KEY-----.`,
      `export GITHUB_TOKEN=ghp_${"x".repeat(36)}`,
      `AWS_ACCESS_KEY_ID=AKIA${"IOSFODNN7"}EXAMPLE`,
      "export ANTHROPIC_API_KEY=sk-ant-...",
      "API_KEY=your-api-key-here",
      "Authorization: Bearer <token>",
      `Authorization: Basic ${btoa("username:password")}`,
      "postgres://app:app@localhost:5432/app",
      "postgres://{user}:{password}@{host}/db",
      "The password is stored in 1Password.",
      "Hash each password with argon2id or PBKDF2.",
      "The password must be 12-64 characters.",
      'login({ password: "SecurePass123!" })',
      "Use Qwen3-Coder-480B-A35B-Instruct with a 200k token window.",
      "Run `mysql -u root -p shop`, then `mkdir -p build2/out`.",
    ),
    ...linesOf(
      "run.sh",
      'curl -u "$USER:$PASSWORD" -H "Authorization: Bearer $token" "https://acme.io/?key=$KEY"',
      "TOKEN=$(gh auth token)",
      'docker run -u 1000:1000 -p 8080:80 -e PGPASSWORD="${PGPASSWORD}" db',
      `SHA256=${hex(64)}`,
      "OLD_PWD=$PWD",
    ),
    ...linesOf(
      "run.py",
      'token = os.environ.get("ACME_TOKEN", "")',
      'url = f"https://acme.io/?token={token}"',
      "password = config.db.password2",
      'FIELDS = ["password", "email"]',
      'ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"',
      "from huggingface_hub import hf_hub_download_with_Retry2",
      "client = AbstractOAuth2ClientCredentialsProviderV2(secret=secret1)",
    ),
    ...linesOf(
      "settings.json",
      '{ "env": { "SORT_KEY": "name", "MAX_THINKING_TOKENS": "31999", "API_KEY": "${API_KEY}" } }',
      '{ "apiKeyHelper": "~/bin/key.sh", "key": "ctrl+shift+f12", "token": "op://vault/item/field" }',
      `{ "integrity": "sha512-${base64(86)}==" }`,
      `{ "AZURE_TENANT_ID": "${uuid()}", "session_id": "${uuid()}", "CF_ACCOUNT_ID": "${hex(32)}" }`,
      '{ "allow": ["Bash(gh auth token:*)", "Bash(PGPASSWORD=$PGPASSWORD psql:*)", "Read(~/.secrets/**)"] }',
      '{ "token": "{{ vars.token }}", "password": "{{kitbag.vars.password}}" }',
    ),
    ...linesOf(
      ".config",
      "PasswordAuthentication no",
      "passwordeval pass show mail",
      "# password required",
      "id-token: write",
      "export ANTHROPIC_AUTH_TOKEN=ollama",
      "export PASSWORD_STORE_DIR=stores/v2-main",
      `signingkey = ${hex(16).toUpperCase()}`,
      `uses: actions/checkout@${hex(40)}`,
      "POSTGRES_USER: shop\nPOSTGRES_PASSWORD: shop",
    ),
    ["logo.svg", '<path d="M12 2C6.48 2 2 6.48 2 12s4.48 10 10 10h2v6h-2zM11H7V9h4v2H3V4h2v8H1z"/>'],
  ];
}
