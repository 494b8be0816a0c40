import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { listen, type Listener } from '../../src/sandbox/http/server.ts';
import { Traffic } from '../../src/sandbox/http/traffic.ts';

let traffic: Traffic;
let listener: Listener;
let handled: string[];
beforeEach(async () => {
  traffic = new Traffic();
  handled = [];
  listener = await listen(({ path }) => ({ status: 200, body: String(handled.push(path)) }), traffic);
});
afterEach(() => listener.close());

const send = (path: string, method = 'POST'): Promise<Response> => fetch(listener.url + path, { method });

test('a failure strikes only matching requests, after skipping some, a set number of times', async () => {
  const fault = traffic.fail({ method: 'POST', path: '/NICS', skip: 1, times: 2 }, 503);
  for (const path of ['/nics', '/vms', '/nics', '/nics', '/nics']) await send(path);
  await send('/nics', 'GET');
  expect(traffic.writes().map(({ status }) => status)).toEqual([200, 200, 503, 503, 200]);
  expect([fault.hits, handled.length, traffic.requests({ path: /nics$/ }).length]).toEqual([2, 4, 5]);
});

test('a dropped reply is carried out', async () => {
  traffic.dropReply({});
  await expect(send('/a')).rejects.toThrow('fetch failed');
  traffic.heal();
  await send('/b');
  expect(handled).toEqual(['/a', '/b']);
});

test('a hung request is not carried out, and does not keep the server from closing', async () => {
  const fault = traffic.hang({});
  const cut = expect(send('/a')).rejects.toThrow('fetch failed');
  await vi.waitFor(() => expect(fault.hits).toBe(1), { timeout: 60_000 });
  await listener.close();
  await cut;
  expect(handled).toEqual([]);
});

test('hooks run on either side of the handler', async () => {
  traffic.after({}, () => handled.push('after'));
  traffic.before({}, () => Promise.resolve().then(() => handled.push('before')));
  expect(await (await send('/a')).text()).toBe('2');
  expect(handled).toEqual(['before', '/a', 'after']);
});

test('a hook that throws shows in the reply', async () => {
  traffic.before({}, () => Promise.reject(new Error('broken hook')));
  const response = await send('/a');
  expect([response.status, await response.text()]).toEqual([500, expect.stringContaining('broken hook')]);
});
