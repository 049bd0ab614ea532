import { Hono } from 'hono';

/**
 * The service worker takes shares. One gets this far only when no worker is active, and since any
 * website can post here, the server keeps none of it and has the app say so.
 */
export function shareRoutes(): Hono {
  return new Hono().post('/share', async (c) => {
    // A browser that is still sending would show a connection error in place of the app.
    await c.req.raw.body?.pipeTo(new WritableStream());
    return c.redirect('/?share=missed', 303);
  });
}
