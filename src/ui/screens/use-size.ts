import { useStdout } from 'ink';
import { useEffect, useState } from 'react';

export interface Size {
  width: number;
  height: number;
}

/** Returns the area that a frame may fill. That is one row short, because Ink clears the terminal for a taller frame. */
export function useSize(): Size {
  const { stdout } = useStdout();
  const [, setResizes] = useState(0);
  useEffect(() => {
    const onResize = (): void => setResizes((count) => count + 1);
    stdout.on('resize', onResize);
    return () => void stdout.off('resize', onResize);
  }, [stdout]);
  return { width: Math.max(10, stdout.columns || 80), height: Math.max(2, (stdout.rows || 24) - 1) };
}
