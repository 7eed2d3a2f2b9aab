export const EXPORT_FORMATS = ['script', 'cloud-init', 'ignition'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
