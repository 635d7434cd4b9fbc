// A k6 script for --traffic: shoppers search, and open the first product that they find.
/* global __ENV, __VU */
import { check } from 'k6';
import http from 'k6/http';

const gateways = __ENV.SHOP_URL.split(',');
const WORDS = ['lamp', 'chair', 'kettle'];

export const options = {
  scenarios: {
    shoppers: { executor: 'constant-arrival-rate', rate: 40, duration: '5s', preAllocatedVUs: 40 },
  },
};

export default function () {
  const found = get(`/api/products?limit=5&q=${WORDS[__VU % WORDS.length]}`, 'search');
  if (!check(found, { 'the search found something': (reply) => reply.json('items.#') > 0 })) return;
  get(`/api/products/${found.json('items.0.id')}`, 'product');
}

function get(path, name) {
  return http.get(gateways[__VU % gateways.length] + path, {
    headers: { 'X-Load-Client': `shopper-${__VU}`, 'X-Load-Key': __ENV.LOAD_KEY },
    // Or k6 would keep a time series for each address.
    tags: { name },
  });
}
