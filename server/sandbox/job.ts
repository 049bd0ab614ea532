// What the server and a command's supervisor tell each other.

/** What a sandboxed command may touch. All paths are absolute and free of links. */
export interface Policy {
  hidden: string[];
  /** Visible although inside something hidden. */
  readable: string[];
  writable: string[];
  hosts: string[];
}

export interface Job {
  /** Absent for a command that runs with the user's own rights. */
  policy?: Policy;
  /** The environment up to the sandbox's wall. It names nothing that a command can write. */
  environment: Record<string, string>;
  timeoutSeconds: number;
}

export type Report =
  | { ending: 'exited'; exitCode: number; refusedHosts: string[] }
  | { ending: 'timed-out' | 'stopped'; refusedHosts: string[] }
  | { ending: 'not-started'; reason: string };

/** In the job's private folder, which is the supervisor's working folder. */
export const JOB_FILE = 'job.json';
export const SCRIPT_FILE = 'script.sh';

export const REPORT_FD = 3;
