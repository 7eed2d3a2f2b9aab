import type { KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import type { Family } from './families.ts';
import type { Kustomization } from './kustomization.ts';

/** The kustomizations that work on a resource, in order, up to one that no other lists. */
export type Route = Kustomization[];

/** An object that a kustomization lists. */
export interface Resource {
  object: KubeObject;
  routes: Route[];
  /** All that it has on any route, since a target may use a former one. */
  names: string[];
  namespaces: string[];
}

/** Its components work first. One that brings the resource itself has done so, and those before it came too early. */
function withComponents(own: Kustomization, family: Family, entered: readonly ManifestFile[]): Route {
  const later = own.components.slice(own.components.findLastIndex((file) => entered.includes(file)) + 1);
  const components = later.flatMap((file) => family.kustomizations.find((one) => one.file === file) ?? []);
  return [...components.flatMap((component) => withComponents(component, family, [...entered, own.file])), own];
}

function routesOf(file: ManifestFile, family: Family, passed: readonly ManifestFile[] = []): Route[] {
  const entered = [...passed, file];
  const parents = (family.listedBy.get(file) ?? []).filter((parent) => !entered.includes(parent.file));
  if (parents.length === 0) return [[]];
  return parents.flatMap((parent) =>
    routesOf(parent.file, family, entered).map((rest) => [...withComponents(parent, family, entered), ...rest]),
  );
}

function namesOn(route: Route, first: string): string[] {
  const names = [first];
  for (const { root } of route)
    names.push(`${root.at('namePrefix').text ?? ''}${names.at(-1)}${root.at('nameSuffix').text ?? ''}`);
  return names;
}

export function resourcesOf(family: Family): Resource[] {
  const own = new Set(family.kustomizations.map(({ file }) => file));
  return [...family.listedBy.keys()]
    .filter((file) => !own.has(file))
    .flatMap((file) => {
      const routes = routesOf(file, family);
      const given = routes.flat().flatMap(({ root }) => root.at('namespace').text ?? []);
      return file.objects.map((object) => ({
        object,
        routes,
        names: [...new Set(routes.flatMap((route) => namesOn(route, object.name)))],
        namespaces: [...new Set([object.namespace ?? 'default', ...given])],
      }));
    });
}
