export const count = (rows) => rows.toLocaleString("en-US");
export const seconds = (time) => `${time.toFixed(time < 10 ? 2 : 1)} s`;
export const megabytes = (bytes) => `${count(Math.round(bytes / 1e6))} MB`;
