export const uploadsTables = ``;
