// To be loaded on first need: in the bundle, `import()` of CommonJS gives no named exports.
export { Agent, EnvHttpProxyAgent, fetch, request } from 'undici';
