import { asFailure } from "../base/errors.ts";

/** Runs any command line. In a checkout, the libraries that the CLI needs may be neither cached nor within reach. */
export async function main(argv: readonly string[]): Promise<number> {
  try {
    return await (await import("./dispatch.ts")).dispatch(argv);
  } catch (error) {
    const { message, exit } = asFailure(error);
    console.error(`kitbag: ${message}`);
    return exit;
  }
}

if (import.meta.main) Deno.exit(await main(Deno.args));
