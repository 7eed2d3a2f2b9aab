// The errors after which a `submit` action tries again. An export gives these patterns to `grep -E`.

/**
 * Errors that go away once a pod is up, however long that takes. The pod is a webhook, an aggregated API, or the
 * controller manager, which creates each namespace's default service account and, before 1.24, each account's token.
 * The gap of up to 400 characters is written in two parts, because musl's `grep` repeats at most 255 times.
 */
export const NOT_UP_YET =
  /failed calling webhook.{0,200}(.{200})?(no endpoints available|connection refused)|is currently unable to handle the request|serviceaccount "default" not found|No API token found for service account/;
/** Errors that go away within moments if the same manifests create what is missing, and otherwise never. */
export const NOT_THERE_YET = /no matches for kind|namespaces "[^"]+" not found|serviceaccount "[^"]+" not found/;
export const NOT_THERE_YET_TRIES = 3;
