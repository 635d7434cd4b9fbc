import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const VERSION = 'v1.2.3';
const isMac = process.platform === 'darwin';
const BUILD = `k6-${VERSION}-${isMac ? 'macos' : 'linux'}-${process.arch === 'arm64' ? 'arm64' : 'amd64'}`;

export const K6_RELEASE = {
  url: `https://github.com/grafana/k6/releases/download/${VERSION}`,
  build: BUILD,
  archive: `${BUILD}.${isMac ? 'zip' : 'tar.gz'}`,
  checksums: `k6-${VERSION}-checksums.txt`,
};

/** Puts k6 at `prefix`/bin/k6, if the download matches the published checksum. */
export async function downloadK6(prefix: string, releaseUrl = K6_RELEASE.url): Promise<void> {
  const { archive, build, checksums } = K6_RELEASE;
  const expected = String(await download(`${releaseUrl}/${checksums}`))
    .split('\n')
    .map((line) => line.trim().split(/\s+\*?/))
    .find(([, file]) => file === archive)?.[0];
  if (!expected) throw new Error(`${checksums} has no checksum for ${archive}`);

  const bytes = await download(`${releaseUrl}/${archive}`);
  const actual = createHash('sha256').update(bytes).digest('hex');
  if (actual !== expected) {
    throw new Error(`${archive} has the checksum ${actual}, but ${expected} was published`);
  }

  mkdirSync(join(prefix, 'bin'), { recursive: true });
  const scratch = mkdtempSync(join(prefix, 'download-'));
  try {
    writeFileSync(join(scratch, archive), bytes);
    execFileSync('tar', ['-xf', archive], { cwd: scratch }); // The tar of macOS reads zip too.
    renameSync(join(scratch, build, 'k6'), join(prefix, 'bin/k6'));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function download(url: string): Promise<Buffer> {
  // Node's own fetch ignores http_proxy and https_proxy.
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent();
  const response = await fetch(url, { dispatcher, signal: AbortSignal.timeout(300_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
