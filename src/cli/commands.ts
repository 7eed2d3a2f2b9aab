import type { CommandDefinition } from './command.ts';
import { applyCommand } from './commands/apply.ts';
import { auditCommand } from './commands/audit.ts';
import { checkCommand } from './commands/check.ts';
import { completionCommand } from './commands/completion.ts';
import { destroyCommand } from './commands/destroy.ts';
import { detectCommand } from './commands/detect.ts';
import { doctorCommand } from './commands/doctor.ts';
import { explainCommand } from './commands/explain.ts';
import { exportCommand } from './commands/export.ts';
import { generateCommand } from './commands/generate.ts';
import { importCommand } from './commands/import.ts';
import { initCommand } from './commands/init.ts';
import { upgradeCommand } from './commands/upgrade.ts';

/** The commands, in the order of `--help`. Shell completion and the wizard's menu are also built from this list. */
export const COMMANDS: readonly CommandDefinition[] = [
  initCommand,
  detectCommand,
  generateCommand,
  exportCommand,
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
