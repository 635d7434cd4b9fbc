export interface Program {
  /** File names to look for, best first. */
  files: string[];
  /** Where packages put it outside the PATH. A `*` stands for a version. */
  directories?: string[];
  versionFlag: string;
  /** The oldest version that works, as [major, minor]. */
  minimum?: [number, number];
  apt?: string[];
  /** A system service that the apt package starts, and that we do not want. */
  aptService?: string;
  brew?: string[];
  conda?: string;
  /** conda-forge's build is only for x86-64, so Linux on Arm runs it under QEMU. */
  emulatedOnArm?: boolean;
}

const redis = {
  versionFlag: '--version',
  minimum: [7, 0],
  apt: ['redis-server'],
  brew: ['redis'],
  conda: 'redis-server',
} satisfies Partial<Program>;

const prometheus = {
  versionFlag: '--version',
  apt: ['prometheus'],
  // It would listen on port 9090 of every address, now and after each boot.
  aptService: 'prometheus',
  brew: ['prometheus'],
} satisfies Partial<Program>;

const table = {
  'redis-server': { ...redis, files: ['redis-server', 'valkey-server'] },
  'redis-cli': { ...redis, files: ['redis-cli', 'valkey-cli'] },
  postgres: {
    files: ['postgres'],
    directories: [
      '/usr/lib/postgresql/*/bin',
      '/usr/pgsql-*/bin',
      '/opt/homebrew/opt/postgresql@*/bin',
      '/usr/local/opt/postgresql@*/bin',
      '/home/linuxbrew/.linuxbrew/opt/postgresql@*/bin',
    ],
    versionFlag: '--version',
    minimum: [14, 0],
    apt: ['postgresql'],
    brew: ['postgresql@17'],
    conda: 'postgresql',
  },
  k6: {
    files: ['k6'],
    versionFlag: 'version',
    minimum: [1, 0],
    brew: ['k6'],
    conda: 'k6',
    emulatedOnArm: true,
  },
  'docker-compose': {
    files: ['docker-compose'],
    directories: [
      '/usr/libexec/docker/cli-plugins',
      '/usr/lib/docker/cli-plugins',
      '/usr/local/lib/docker/cli-plugins',
      '/Applications/Docker.app/Contents/Resources/cli-plugins',
    ],
    versionFlag: 'version',
    minimum: [2, 24],
    brew: ['docker-compose'],
    conda: 'docker-compose',
    emulatedOnArm: true,
  },
  prometheus: { ...prometheus, files: ['prometheus'] },
  promtool: { ...prometheus, files: ['promtool'] },
  nginx: {
    files: ['nginx'],
    directories: ['/usr/sbin'],
    versionFlag: '-v',
    minimum: [1, 22],
    apt: ['nginx'],
    // It would listen on port 80 of every address.
    aptService: 'nginx',
    brew: ['nginx'],
  },
  wrk: { files: ['wrk'], versionFlag: '--version', apt: ['wrk'], brew: ['wrk'] },
  chromium: {
    // The headless shell builds no browser window, so a new tab costs it a third of the CPU.
    files: [
      'chromium-headless-shell',
      'chromium',
      'chromium-browser',
      'google-chrome',
      'Google Chrome',
    ],
    directories: ['/Applications/Google Chrome.app/Contents/MacOS'],
    versionFlag: '--version',
    apt: ['chromium-headless-shell'],
    brew: ['--cask', 'google-chrome'],
  },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof table;
export const PROGRAMS: Record<ProgramName, Program> = table;

/**
 * What a stack and its labs run on. The other programs are installed when they are first needed.
 */
export const STACK_PROGRAMS = ['redis-server', 'redis-cli', 'postgres', 'k6'] as const;

export const EMULATOR = {
  // Emulate a CPU without AVX. Go programs use AVX if it is available, and it is slow to emulate.
  command: ['qemu-x86_64-static', '-L', '/usr/x86_64-linux-gnu', '-cpu', 'qemu64'],
  apt: ['qemu-user-static', 'libc6-amd64-cross'],
};

export function needsEmulator({ emulatedOnArm = false }: Program): boolean {
  return emulatedOnArm && process.platform === 'linux' && process.arch === 'arm64';
}
