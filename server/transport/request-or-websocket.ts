import { IncomingMessage } from 'node:http';

/**
 * Node hands every request with an `Upgrade` header to the socket's listener. Java's client and
 * `curl --http2` offer HTTP/2 that way, and expect an ordinary answer from a server that lacks it.
 */
export class RequestOrWebSocket extends IncomingMessage {
  declare private asksToUpgrade: boolean;

  get upgrade(): boolean {
    return this.asksToUpgrade && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(asks: boolean) {
    this.asksToUpgrade = asks;
  }
}
