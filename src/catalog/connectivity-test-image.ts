/** Kubernetes's own copy of busybox: it is built for every architecture, and its registry has no limit on pulls. */
export const CONNECTIVITY_TEST_IMAGE = 'registry.k8s.io/e2e-test-images/busybox:1.36.1-1';
