import { messageOf } from '#protocol/errors';
import type { Check, ToolStatus } from '#protocol/tools';
import type { Layout } from '../storage/layout';
import { findPython, type Python } from './python/interpreter';
import { surveyHost, type Host, type HostOptions } from './host';
import { describeLimits } from './limits';
import { installCommand, probeSandbox } from './probe';
import { Supervisors } from './supervisors';

/** What commands have to work with on this machine. */
export interface Runtime {
  status: ToolStatus;
  python?: Python;
}

/** Never rejects: what does not work is part of the answer. */
export async function probeRuntime(
  host: Host,
  options: HostOptions,
  supervisors: Supervisors,
  signal?: AbortSignal,
): Promise<Runtime> {
  const [sandbox, { check, python }] = await Promise.all([
    probeSandbox(host, supervisors, signal),
    probePython(host, options),
  ]);
  return { status: { sandbox, python: check, limits: describeLimits(host.limits) }, python };
}

/** The same probes without a server, for `holdall doctor`. */
export async function checkTools(layout: Layout, options: HostOptions): Promise<ToolStatus> {
  const host = await surveyHost(layout, options);
  const supervisors = new Supervisors(host);
  return (await probeRuntime(host, options, supervisors).finally(() => supervisors.close())).status;
}

async function probePython(
  host: Host,
  options: HostOptions,
): Promise<{ check: Check; python?: Python }> {
  try {
    const python = await findPython(host, options);
    return { python, check: { works: true, detail: `${python.version} at ${python.executable}` } };
  } catch (error) {
    const fix = options.python ? 'unset HOLDALL_PYTHON' : installCommand(host, 'python3');
    return { check: { works: false, detail: messageOf(error), fix } };
  }
}
