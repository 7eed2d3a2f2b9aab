import { isMap, type KeyPath } from '../../model/spec.ts';

/** A plain value with its path. A value of the wrong type reads as empty, so that no input can crash a check. */
export class ObjectField {
  constructor(
    readonly value: unknown,
    readonly path: KeyPath = [],
  ) {}

  at(...keys: string[]): ObjectField {
    let { value } = this;
    for (const key of keys) value = isMap(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    return new ObjectField(value, [...this.path, ...keys]);
  }

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get text(): string {
    return this.isSet && typeof this.value !== 'object' ? String(this.value) : '';
  }

  keys(): string[] {
    return isMap(this.value) ? Object.keys(this.value) : [];
  }

  items(): ObjectField[] {
    return Array.isArray(this.value)
      ? this.value.map((item, index) => new ObjectField(item, [...this.path, index]))
      : [];
  }

  texts(): string[] {
    return this.items().map(({ text }) => text);
  }
}
