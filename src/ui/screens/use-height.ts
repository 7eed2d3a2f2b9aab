import { type DOMElement, measureElement } from 'ink';
import { type RefObject, useLayoutEffect, useRef, useState } from 'react';
import { useSize } from './use-size.ts';

/** Returns the rows that Ink's layout gives to a box, so that a long list renders only the rows that can be seen. */
export function useHeight(): [RefObject<DOMElement | null>, number] {
  const ref = useRef<DOMElement>(null);
  const [height, setHeight] = useState(useSize().height);
  useLayoutEffect(() => {
    if (ref.current !== null) setHeight(measureElement(ref.current).height);
  });
  return [ref, height];
}
