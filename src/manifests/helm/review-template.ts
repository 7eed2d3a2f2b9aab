import type { UpgradeTarget } from '../migrations/migration.ts';
import type { Capabilities } from './capabilities.ts';
import { type Chart, printsManifests, type Template } from './chart.ts';
import type { RenderedDocument } from './render/documents.ts';
import type { Placeholders } from './render/placeholders.ts';
import { type RenderedVariant, renderVariants } from './render/variants.ts';
import type { DocumentUpgrader, UpgradedDocument } from './upgrade-document.ts';

/** What the steps of one chart's upgrade share. */
export interface ChartContext {
  chart: Chart;
  target: UpgradeTarget;
  placeholders: Placeholders;
  upgradeDocument: DocumentUpgrader;
}

export interface ReviewedDocument {
  document: RenderedDocument;
  upgraded: UpgradedDocument;
  /** The old API version and the kind, if the upgrade moves the object to another version. */
  movedType: string | undefined;
  /** The template's line with the object's `kind`, which identifies the object among the variants. */
  kindLine: number | undefined;
}

export interface ReviewedVariant extends RenderedVariant {
  reviewed: ReviewedDocument[];
}

/** A template's variants, each with what `upgrade` makes of it. */
export interface TemplateReview {
  template: Template;
  /** The variants on the target. Only these give findings. */
  variants: ReviewedVariant[];
  /**
   * The documents that `helm template` and the running cluster get for the objects that move. They must move too,
   * since they share the converted fields.
   */
  alternatives: ReviewedDocument[];
}

function reviewDocument(document: RenderedDocument, upgraded: UpgradedDocument): ReviewedDocument {
  const moved = upgraded.objects.find(({ isMoved }) => isMoved);
  const kindLine = document.lines.find(({ key, parent }) => key === 'kind' && parent.path === '')?.line;
  return { document, upgraded, movedType: moved && `${moved.apiVersion} ${moved.kind}`, kindLine };
}

/** The template itself is `undefined`. A helper is reviewed only if it may print an object. */
function listParts(template: Template): (string | undefined)[] {
  const helpers = [...template.helpers].filter(([, { start, end }]) =>
    /\bapiVersion("|'?:)/.test(template.text.slice(start, end)),
  );
  return [...(printsManifests(template) ? [undefined] : []), ...helpers.map(([name]) => name)];
}

export function reviewTemplate(context: ChartContext, template: Template, { onlyApis = false } = {}): TemplateReview {
  const { chart, target, placeholders, upgradeDocument } = context;
  const review = (capabilities: Capabilities): ReviewedVariant[] =>
    listParts(template)
      .flatMap((helper) => renderVariants(chart, template, helper, capabilities, placeholders))
      .map((variant) => ({
        ...variant,
        reviewed: variant.documents.map((document) =>
          reviewDocument(document, upgradeDocument(document.text, { onlyApis })),
        ),
      }));
  const variants = review({ minor: target.to });
  const moved = new Set(
    variants.flatMap(({ reviewed }) => reviewed.flatMap(({ movedType, kindLine }) => (movedType ? [kindLine] : []))),
  );
  const others = [{ minor: target.to, isOffline: true }, ...(target.from < target.to ? [{ minor: target.from }] : [])];
  const alternatives = (moved.size === 0 ? [] : others)
    .flatMap(review)
    .flatMap(({ reviewed }) => reviewed.filter(({ kindLine }) => moved.has(kindLine)));
  return { template, variants, alternatives };
}

export const listDocuments = ({ variants }: TemplateReview): ReviewedDocument[] =>
  variants.flatMap(({ reviewed }) => reviewed);

/** Lists the template's lines that are part of valid YAML in some variant. */
export function listReadLines(review: TemplateReview): Set<number> {
  return new Set(
    listDocuments(review).flatMap(({ document, upgraded }) =>
      upgraded.isValid ? document.lines.map(({ line }) => line) : [],
    ),
  );
}
