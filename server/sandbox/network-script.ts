import { isIPv6 } from 'node:net';
import { openedAddresses, type HostRule } from './host-rules';

/** sandbox-runtime's own listeners inside the sandbox. */
const PROXY_PORTS = [3128, 1080];
const FIRST_UNPRIVILEGED_PORT = 1024;

// Listeners start in the background, and a quick command can win.
const AWAIT_PORT = `await_port() {
  for ((try = 0; try < 2500; try++)); do (: <"/dev/tcp/$1/$2") 2>/dev/null && break; sleep 0.002; done
}
await_port 127.0.0.1 "\${HTTP_PROXY##*:}"`;

const CREDENTIALS = `credentials=\${HTTP_PROXY#*//}; credentials=\${credentials%@*}
printf -v credentials %b "\${credentials//%/\\\\x}"`;

/**
 * Shell text that connects a sandboxed command to the network filter. On Linux the command has a
 * loopback of its own, for the servers that it starts. Each allowed port of the server's loopback
 * is forwarded into it, so that any program reaches it, whether or not it knows of proxies.
 */
export function networkScript(hosts: string[]): string {
  const loopback = openedAddresses(hosts).filter(({ host }) => /^(127\.|::1$)/.test(host));
  const isLinux = process.platform === 'linux';
  const forwarded = isLinux ? loopback.filter(canListenOn) : [];
  // What cannot be forwarded is reached through the filter, like any other host.
  const direct = isLinux && forwarded.length === loopback.length ? 'localhost,127.0.0.1,::1' : '';
  return [
    `export NO_PROXY=${direct} no_proxy=${direct}`,
    AWAIT_PORT,
    ...(forwarded.length > 0 ? [CREDENTIALS, ...forwarded.map(forward)] : []),
  ].join('\n');
}

function canListenOn({ port }: Required<HostRule>): boolean {
  return port >= FIRST_UNPRIVILEGED_PORT && !PROXY_PORTS.includes(port);
}

/** It waits for socat's own word, since a trial connection would reach the owner's service. */
function forward({ host, port }: Required<HostRule>): string {
  const [family, address] = isIPv6(host) ? [6, `[${host}]`] : [4, host];
  const listen = `TCP${family}-LISTEN:${port},bind=${address},fork,reuseaddr`;
  const proxy = `PROXY:127.0.0.1:${address}:${port},proxyport=\${HTTP_PROXY##*:},proxyauth='$credentials'`;
  const untilListening = `{ while read -r line; do [[ $line == *listening* ]] && break; done; echo; exec cat >/dev/null; }`;
  return `read -r < <(socat -d -d "${listen}" "${proxy}" 2>&1 | ${untilListening})`;
}
