import { call, type ApiError } from './http';

export interface AdminApi {
  token: string;
  /** `path` is what follows `/api/admin`. */
  call<Reply>(method: string, path: string, body?: object): Promise<Reply>;
}

/** Without a token, it relies on the session of an admin. */
export function adminApi(token: string): AdminApi {
  const headers = token ? { authorization: `Bearer ${encodeURI(token)}` } : undefined;
  return { token, call: (method, path, body) => call(method, `/api/admin${path}`, body, headers) };
}

export const explained = (error: ApiError | null): Error | null =>
  [401, 403].includes(error?.problem.status ?? 0)
    ? new Error('That needs the right admin token')
    : error;
