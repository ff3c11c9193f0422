// A network namespace whose only interface is loopback, so that a real client can reach nothing but the mock.
export const UNSHARE = ["unshare", Deno.uid() === 0 ? "--net" : "-rn"];

/** Runs a command in a process namespace, so that whatever it leaves running ends with it. */
export const WITHOUT_LEFTOVERS = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];

/** A second address of the loopback interface, from a range kept for examples. kitbag takes it for another machine's. */
export const SECOND_ADDRESS = "192.0.2.1";
const SECOND_LABEL = "lo:1";

export function isIsolated() {
  if (Deno.build.os !== "linux") return false;
  // A fresh namespace may list tunnel devices that are down, but none has an address or a route.
  const routes = Deno.readTextFileSync("/proc/net/route").trim().split("\n").slice(1);
  return routes.length === 0 && Deno.networkInterfaces().every(({ name }) => name === "lo" || name === SECOND_LABEL);
}

/** As `ip link set lo up` and `ip address add`, which many machines lack. */
export function raiseLoopback() {
  const [AF_INET, SOCK_DGRAM, SIOCSIFFLAGS, SIOCSIFADDR, IFF_UP, NAME_BYTES] = [2, 2, 0x8914n, 0x8916n, 1, 16];
  const { symbols: libc } = Deno.dlopen("libc.so.6", {
    socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
    ioctl: { parameters: ["i32", "u64", "buffer"], result: "i32" },
    close: { parameters: ["i32"], result: "i32" },
  });
  const socket = libc.socket(AF_INET, SOCK_DGRAM, 0);
  const set = (name, operation, value) => {
    const request = new Uint8Array(40);
    request.set(new TextEncoder().encode(name));
    request.set(value, NAME_BYTES);
    if (libc.ioctl(socket, operation, request) !== 0) throw new Error(`cannot set up ${name} in the namespace`);
  };
  set("lo", SIOCSIFFLAGS, [IFF_UP]);
  const familyAndPort = [AF_INET, 0, 0, 0];
  set(SECOND_LABEL, SIOCSIFADDR, [...familyAndPort, ...SECOND_ADDRESS.split(".").map(Number)]);
  libc.close(socket);
}
