/** Calls `handle` for each of these signals until it is disposed of. */
export function listen(signals: readonly Deno.Signal[], handle: (signal: Deno.Signal) => void): Disposable {
  const listeners = signals.map((signal) => [signal, () => handle(signal)] as const);
  for (const [signal, listener] of listeners) Deno.addSignalListener(signal, listener);
  return {
    [Symbol.dispose]: () => listeners.forEach(([signal, listener]) => Deno.removeSignalListener(signal, listener)),
  };
}
