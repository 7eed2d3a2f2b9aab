function setEnv(variables: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

/** Ink reads the environment once, when it is imported. It draws no live frames if CI is set, and it ignores NO_COLOR. */
export async function importWithInk<Module>(load: () => Promise<Module>): Promise<Module> {
  const { CI, CONTINUOUS_INTEGRATION, FORCE_COLOR, NO_COLOR } = process.env;
  setEnv({ CI: undefined, CONTINUOUS_INTEGRATION: undefined, FORCE_COLOR: NO_COLOR ? '0' : FORCE_COLOR });
  try {
    return await load();
  } finally {
    setEnv({ CI, CONTINUOUS_INTEGRATION, FORCE_COLOR });
  }
}
