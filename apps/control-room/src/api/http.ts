import type { Problem } from '@doorbuster/contracts';

/** The admin token's key in sessionStorage, which is cleared when the tab closes. */
export const TOKEN_KEY = 'doorbuster-admin-token';

const NO_ANSWER = 'Control does not answer. Check it with ./doorbuster status';

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

interface Options {
  /** With a body, it is a POST. */
  body?: object;
  signal?: AbortSignal;
}

/** Every failure is thrown as an `ApiError`, with a message that can be shown. */
export async function request(path: string, { body, signal }: Options = {}): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: {
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${encodeURI(token)}` }),
    },
    signal,
  }).catch(() => undefined);
  if (response?.ok) return response;
  const problem = (await response?.json().catch(() => undefined)) as Problem | undefined;
  throw new ApiError(problem?.detail ?? NO_ANSWER, response?.status);
}

export async function call<Reply>(path: string, options?: Options): Promise<Reply> {
  const response = await request(path, options);
  return (await response.json().catch(() => {
    throw new ApiError(NO_ANSWER);
  })) as Reply;
}
