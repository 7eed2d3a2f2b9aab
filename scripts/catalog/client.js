// Makes all requests to the publishers. Only a 404 means that a file is absent; a network error stops the refresh.
import { setTimeout as sleep } from 'node:timers/promises';

const TIMEOUT_MS = 60_000;
const MAX_CONCURRENT_REQUESTS = 8;
const MAX_REDIRECTS = 10;
const MAX_TRIES = 3;
const MAX_RETRY_DELAY_SECONDS = 60;

export function memoize(compute) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
}

function limitConcurrency(task) {
  const lanes = Array(MAX_CONCURRENT_REQUESTS).fill(Promise.resolve());
  let count = 0;
  return (...args) => {
    const lane = count++ % MAX_CONCURRENT_REQUESTS;
    // After a failure the lane runs nothing more, so a publisher that rejects requests does not get hundreds of them.
    lanes[lane] = lanes[lane].then(() => task(...args));
    return lanes[lane];
  };
}

/** Returns the seconds to wait before retrying a busy server, or `undefined` if a retry would not help. */
function getRetryDelay({ status, headers }, tries) {
  const isBusy = status === 429 || status >= 500 || (status === 403 && headers.has('retry-after'));
  const seconds = Number(headers.get('retry-after') ?? tries);
  return isBusy && tries < MAX_TRIES && seconds <= MAX_RETRY_DELAY_SECONDS ? seconds : undefined;
}

function describeError(url, error) {
  const [issue] = error.issues ?? [];
  const cause = issue ? `the format has changed at "${issue.path.join('.')}": ${issue.message}` : error.message;
  return new Error(`${url}: ${(error.cause?.message || cause).split('\n')[0]}`);
}

export function failOnStatus(url, { status, headers }) {
  const isLimited = status === 429 || headers.get('x-ratelimit-remaining') === '0';
  throw new Error(
    `${url}: the server returned ${status}${isLimited ? ', because its rate limit is used up. Try again later.' : ''}`,
  );
}

/** `via` is a mirror that serves `https://HOST/PATH` as `<via>/HOST/PATH`. */
export function createClient(via) {
  const route = (url) => (via === undefined ? url : url.replace(/^https:\//, via.replace(/\/$/, '')));
  const stop = new AbortController();

  async function fetchOnce(url, method, headers) {
    stop.signal.throwIfAborted();
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    // Redirects are followed manually, so that they also go through the mirror.
    const response = await fetch(route(url), { method, headers, signal, redirect: 'manual' });
    return { status: response.status, headers: response.headers, body: Buffer.from(await response.arrayBuffer()) };
  }

  async function follow(address, method, { authorization, ...headers }) {
    let [url, tries, redirects] = [address, 0, 0];
    for (;;) {
      const isSameHost = new URL(url).host === new URL(address).host;
      const response = await fetchOnce(url, method, {
        ...headers,
        ...(authorization && isSameHost && { authorization }),
      });
      const location = response.headers.get('location');
      if (response.status >= 300 && response.status < 400 && location !== null) {
        if (++redirects > MAX_REDIRECTS) throw new Error('there are too many redirects');
        url = new URL(location, url).href;
        continue;
      }
      const delay = getRetryDelay(response, ++tries);
      if (delay === undefined) return response;
      await sleep(delay * 1000, undefined, { signal: stop.signal });
    }
  }

  const request = limitConcurrency((url, method, headers) =>
    follow(url, method, headers).catch((error) => Promise.reject(describeError(url, error))),
  );
  const get = memoize((url) => request(url, 'GET', { accept: 'application/json, */*' }));

  /** `parse` takes the body as a Buffer. The result is validated, because it can end up in source code. */
  function parseBody(url, response, parse, schema) {
    if (response.status !== 200) failOnStatus(url, response);
    try {
      return schema.parse(parse(response.body));
    } catch (error) {
      throw describeError(url, error);
    }
  }

  return {
    request,
    parseBody,
    close: () => stop.abort(),
    read: async (url, parse, schema) => parseBody(url, await get(url), parse, schema),

    async readIfPresent(url, parse, schema) {
      const response = await get(url);
      return response.status === 404 ? undefined : parseBody(url, response, parse, schema);
    },

    /** Yields the pages of a GitHub list, and fetches each only when it is needed. */
    async *readPages(first, schema) {
      for (let url = first; url !== undefined; ) {
        const response = await get(url);
        yield parseBody(url, response, JSON.parse, schema);
        url = /<([^>]+)>; rel="next"/.exec(response.headers.get('link') ?? '')?.[1];
      }
    },

    hasFile: memoize(async (url) => {
      const response = await request(url, 'HEAD', {});
      if (response.status === 404) return false;
      if (response.status !== 200) failOnStatus(url, response);
      // A login page or a proxy's error page also has the status 200.
      if (/html/.test(response.headers.get('content-type')))
        throw new Error(`${url}: the server returned a web page instead of the file`);
      return true;
    }),
  };
}
