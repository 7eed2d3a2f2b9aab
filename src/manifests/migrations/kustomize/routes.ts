import type { KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import type { Family } from './families.ts';
import type { Kustomization } from './kustomization.ts';

/** The kustomizations that apply to a resource, in order, up to one that no other kustomization lists. */
export type KustomizationRoute = Kustomization[];

/** An object that a kustomization lists. */
export interface ListedResource {
  object: KubeObject;
  routes: KustomizationRoute[];
  /** Every name and namespace that the object has on any route, since a target may use an earlier one. */
  names: string[];
  namespaces: string[];
}

/** A family, with its kustomizations by their files. */
type IndexedFamily = Pick<Family, 'listedBy'> & { byFile: ReadonlyMap<ManifestFile, Kustomization> };

/**
 * A kustomization's components apply before it does. If a component adds the resource, that component is already on the
 * route, and the components before it do not see the resource.
 */
function expandComponents(
  kustomization: Kustomization,
  family: IndexedFamily,
  entered: readonly ManifestFile[],
): KustomizationRoute {
  const later = kustomization.components.slice(
    kustomization.components.findLastIndex((file) => entered.includes(file)) + 1,
  );
  const components = later.flatMap((file) => family.byFile.get(file) ?? []);
  return [
    ...components.flatMap((component) => expandComponents(component, family, [...entered, kustomization.file])),
    kustomization,
  ];
}

function listRoutes(
  file: ManifestFile,
  family: IndexedFamily,
  passed: readonly ManifestFile[] = [],
): KustomizationRoute[] {
  const entered = [...passed, file];
  const parents = (family.listedBy.get(file) ?? []).filter((parent) => !entered.includes(parent.file));
  if (parents.length === 0) return [[]];
  return parents.flatMap((parent) =>
    listRoutes(parent.file, family, entered).map((rest) => [...expandComponents(parent, family, entered), ...rest]),
  );
}

function listNamesAlongRoute(route: KustomizationRoute, first: string): string[] {
  const names = [first];
  for (const { root } of route)
    names.push(`${root.at('namePrefix').text ?? ''}${names.at(-1)}${root.at('nameSuffix').text ?? ''}`);
  return names;
}

/** Returns the object as it is known on these routes. */
export function toListedResource(object: KubeObject, routes: KustomizationRoute[]): ListedResource {
  const routeNamespaces = routes.flat().flatMap(({ root }) => root.at('namespace').text ?? []);
  return {
    object,
    routes,
    names: [...new Set(routes.flatMap((route) => listNamesAlongRoute(route, object.name)))],
    namespaces: [...new Set([object.namespace ?? 'default', ...routeNamespaces])],
  };
}

export function listFamilyResources({ kustomizations, listedBy }: Family): ListedResource[] {
  const byFile = new Map(kustomizations.map((kustomization) => [kustomization.file, kustomization]));
  return [...listedBy.keys()]
    .filter((file) => !byFile.has(file))
    .flatMap((file) => {
      const routes = listRoutes(file, { listedBy, byFile });
      return file.objects.map((object) => toListedResource(object, routes));
    });
}
