import type { CommandDefinition } from './command.ts';
import { applyCommand } from './commands/apply.ts';
import { auditCommand } from './commands/audit.ts';
import { checkCommand } from './commands/check.ts';
import { completionCommand } from './commands/completion.ts';
import { destroyCommand } from './commands/destroy.ts';
import { detectCommand } from './commands/detect.ts';
import { doctorCommand } from './commands/doctor.ts';
import { explainCommand } from './commands/explain.ts';
import { generateCommand } from './commands/generate.ts';
import { importCommand } from './commands/import.ts';
import { initCommand } from './commands/init.ts';
import { upgradeCommand } from './commands/upgrade.ts';

/** In the order of `--help`. Completion and the wizard's menu come from this list too. */
export const COMMANDS: readonly CommandDefinition[] = [
  initCommand,
  detectCommand,
  generateCommand,
  checkCommand,
  applyCommand,
  doctorCommand,
  explainCommand,
  destroyCommand,
  upgradeCommand,
  auditCommand,
  importCommand,
  completionCommand,
];
