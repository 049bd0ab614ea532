/**
 * Whether the browser keeps WebRTC from the pages in `host`. One that heeds the host's
 * `Connection-Allowlist` header drops the servers that a connection is given. This connects to nothing.
 */
export function blocksWebRtc(host: Document): boolean {
  try {
    const iceServers = [{ urls: 'stun:unused.invalid' }];
    const peer = new host.defaultView!.RTCPeerConnection({ iceServers });
    const kept = peer.getConfiguration().iceServers;
    peer.close();
    return kept?.length === 0;
  } catch {
    return false;
  }
}
