import { dispatch } from "./dispatch.ts";

Deno.exit(await dispatch(Deno.args));
