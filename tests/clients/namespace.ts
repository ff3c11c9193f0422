// A network namespace whose only interface is loopback, so that a real client can reach nothing but the mock.
export const UNSHARE = ["unshare", Deno.uid() === 0 ? "--net" : "-rn"];

/** Runs a command in a process namespace, so that whatever it leaves running ends with it. */
export const WITHOUT_LEFTOVERS = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];

export function isIsolated() {
  if (Deno.build.os !== "linux") return false;
  // A fresh namespace may list tunnel devices that are down, but none has an address or a route.
  const routes = Deno.readTextFileSync("/proc/net/route").trim().split("\n").slice(1);
  return routes.length === 0 && Deno.networkInterfaces().every(({ name }) => name === "lo");
}

/** As `ip link set lo up`, which many machines lack. */
export function raiseLoopback() {
  const [AF_INET, SOCK_DGRAM, SIOCSIFFLAGS, IFF_UP, NAME_BYTES] = [2, 2, 0x8914n, 1, 16];
  const { symbols: libc } = Deno.dlopen("libc.so.6", {
    socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
    ioctl: { parameters: ["i32", "u64", "buffer"], result: "i32" },
    close: { parameters: ["i32"], result: "i32" },
  });
  const request = new Uint8Array(40);
  request.set(new TextEncoder().encode("lo"));
  request[NAME_BYTES] = IFF_UP;
  const socket = libc.socket(AF_INET, SOCK_DGRAM, 0);
  const failed = libc.ioctl(socket, SIOCSIFFLAGS, request) !== 0;
  libc.close(socket);
  if (failed) throw new Error("cannot bring loopback up in the namespace");
}
