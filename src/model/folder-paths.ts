// The paths that every generated folder has, relative to the folder.

export const SPEC_FILE = 'kubeusher.yaml';
export const LOCK_FILE = 'kubeusher.lock';

/** The files as they were last generated, which are the base for merging the user's edits. */
export const BASE_DIR = '.kubeusher/base';

/** The directory for what must stay out of version control: the journal, logs and keys. */
export const LOCAL_DIR = '.kubeusher/local';

/** A file is first written under its name with this suffix, and then moved into place. */
export const TEMP_FILE_SUFFIX = '.kubeusher-new';
