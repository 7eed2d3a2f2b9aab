export type Platform = `${'linux' | 'darwin'}-${'amd64' | 'arm64'}`;

/** The SHA-256 of a download, by release and platform. As of `CATALOG_DATE`. */
export type ToolChecksums = Readonly<Record<string, Partial<Record<Platform, string>>>>;

/** The checksums of helm's archives, from its release notes. The first entry is the release to download. */
export const HELM_CHECKSUMS: ToolChecksums = {
  'v3.21.4': {
    'linux-amd64': '61f88ab166748cb19604d7884cb100ae9ccb13804ddeb98e08af167eacbb6a14',
    'linux-arm64': 'b54c04b4e0b2540bbdc08c17a121dab70e9a2ed0de5705528fec68a5fd3b85a7',
    'darwin-amd64': '9173d05edf9592c6be1d0412ffafd935448dfc7a63c2bc732b8c67e55503e8a8',
    'darwin-arm64': '6e0bf5eb6daafc2b1ec34bb5ba04ef103f3afc16192fb19805c2924d7ea1033f',
  },
};

/** The checksums of kind's binaries, as several unrelated projects pin them. */
export const KIND_CHECKSUMS: ToolChecksums = {
  'v0.33.0': {
    'linux-amd64': 'aee6151561422756b764a4ae28e7f44cda5af5a9eead3cc9985112b1de8d8e0d',
    'linux-arm64': '20022bee6cfcd5086cb7234d218e3454e6090022f2a8f55d1fa7fcf42c3867a2',
    'darwin-amd64': '5a99f26f57246dc9319dd294803313197a0f34d33c525b3ea8b655db5916ece0',
    'darwin-arm64': '0c8c7dbe5e23594a198b786c4bc13dacc101fa6196b0cb0b23a1ca44e61f4b4f',
  },
};

/** The release to download for each minor. To 1.36 as kubespray pins them; 1.37 as several unrelated projects do. */
export const KUBECTL_CHECKSUMS: ToolChecksums = {
  'v1.37.0': {
    'linux-amd64': '6129359f4e1f3848a5572ccb0b26cf28b8ca08cef38c95a765b2f64a2c961a2f',
    'linux-arm64': '922df28df248cc00a9e025f947704f1d1482de64ece54cfe57e61f19eaf1eef3',
  },
  'v1.36.4': {
    'linux-amd64': '8b8f088da2dab964f853b38464033b1be15ede2839eca751482357c45abdd05a',
    'linux-arm64': '0ecf44450ee6063bf19dd166a103ee6df4a9034455c2abce626e6eea657d73fb',
  },
  'v1.35.8': {
    'linux-amd64': '874d5e72dbb819f43cff16bcd1e4f8bac5b7f2361fe1e55049b0a6c676fb0cbf',
    'linux-arm64': 'cc749967b62f4422260bc9c0aa7a7c55f45175ae38cb8d95767b5d2b7e04c1fd',
  },
  'v1.34.11': {
    'linux-amd64': '8efbb9435132a190920eb65a47a8c1ecf755ad85ab57a600c9bedbab460bb7a8',
    'linux-arm64': '5b045a4712674c88a56fd98eef4285689738b7fbe8735e1b9ee3509521af5cb4',
  },
  'v1.33.11': {
    'linux-amd64': '5d0ff87b99e4bbc38b9876b3172c414f8691008d291e36f89547318925ce7716',
    'linux-arm64': '75ba96c8cc1f74c67ef3890e43186c0f308ee71d71c8d517879fd703c922d903',
  },
  'v1.32.11': {
    'linux-amd64': '48581d0e808bd8b7d3c3fc014e86b170e25a987df04c8a879b982b28a5180815',
    'linux-arm64': 'b1c91c106ec20e61c5dff869e9a39e6af4fb96572bddaac9cce307dfa3ed2348',
  },
  'v1.31.14': {
    'linux-amd64': '8791ec7c8966b61420d55103a5fb948de9f0ca3d7306d789734975ad9704bdb0',
    'linux-arm64': '3abb0c2d7121e1833831f56fd857a93de386e76d14b64baf86220d0afe495209',
  },
  'v1.30.14': {
    'linux-amd64': '7ccac981ece0098284d8961973295f5124d78eab7b89ba5023f35591baa16271',
    'linux-arm64': 'a32e46ae15fe41292dc6a7cd76beba7104282a5a3fa9e3686319000a537f4f5d',
  },
  'v1.29.15': {
    'linux-amd64': '3473e14c7b024a6e5403c6401b273b3faff8e5b1fed022d633815eb3168e4516',
    'linux-arm64': 'a41984dc0ff34ee05f1283ebd9b3121c003b3469b97214738246faa5b6788f7c',
  },
  'v1.28.15': {
    'linux-amd64': '1f7651ad0b50ef4561aa82e77f3ad06599b5e6b0b2a5fb6c4f474d95a77e41c5',
    'linux-arm64': '7d45d9620e67095be41403ed80765fe47fcfbf4b4ed0bf0d1c8fe80345bda7d3',
  },
  'v1.27.16': {
    'linux-amd64': '97ea7cd771d0c6e3332614668a40d2c5996f0053ff11b44b198ea84dba0818cb',
    'linux-arm64': '2f50cb29d73f696ffb57437d3e2c95b22c54f019de1dba19e2b834e0b4501eb9',
  },
  'v1.26.15': {
    'linux-amd64': 'b75f359e6fad3cdbf05a0ee9d5872c43383683bb8527a9e078bb5b8a44350a41',
    'linux-arm64': '1396313f0f8e84ab1879757797992f1af043e1050283532e0fd8469902632216',
  },
  'v1.25.16': {
    'linux-amd64': '5a9bc1d3ebfc7f6f812042d5f97b82730f2bdda47634b67bddf36ed23819ab17',
    'linux-arm64': 'd6c23c80828092f028476743638a091f2f5e8141273d5228bf06c6671ef46924',
  },
  'v1.24.17': {
    'linux-amd64': '3e9588e3326c7110a163103fc3ea101bb0e85f4d6fd228cf928fa9a2a20594d5',
    'linux-arm64': '66885bda3a202546778c77f0b66dcf7f576b5a49ff9456acf61329da784a602d',
  },
  'v1.23.16': {
    'linux-amd64': '5f914edc9dbfbe1b8b8dc0f5dbbac28720a8dffeb940e3339c371e3612c37e48',
    'linux-arm64': 'a304cb4d5815e05a45f00ac9fccfae32761a5a3e26cae40c2791b28b0b80db2d',
  },
  'v1.22.15': {
    'linux-amd64': '239a48f1e465ecfd99dd5e3d219066ffea7bbd4cdedb98524e82ff11fd72ba12',
    'linux-arm64': '206ccaa283eaf02f72d19cf7a490b71c7b9fa77c0eb265006db31ab84b56eac0',
  },
  'v1.21.13': {
    'linux-amd64': '24fc367b5add5a06713ea8103041f6fc0cf4560a17f2c17916e7930037adc84a',
    'linux-arm64': 'ca40722f3a3cb1b7687e5cdbd3a374b64ba4566e979e8ee6cd6023fa09f82ffe',
  },
  'v1.20.15': {
    'linux-amd64': 'd283552d3ef3b0fd47c08953414e1e73897a1b3f88c8a520bb2e7de4e37e96f3',
    'linux-arm64': 'd479febfb2e967bd86240b5c0b841e40e39e1ef610afd6f224281a23318c13dc',
  },
  'v1.19.15': {
    'linux-amd64': '6f2ac7db8cfd59f660abc9891c1bb7da2dabd1cf5e114d836f2ffd39ee677d04',
    'linux-arm64': '3c3179888b516a4dadf7aa25e5c93577a2f763031e615c56c78f8413bc706f4d',
  },
  'v1.18.17': {
    'linux-amd64': 'db58bb46e29caecd98090e827a3f5075f01f166afb6da9463cc7d8a47787cb78',
    'linux-arm64': '40fb9151c0a91138973d7c21e1d615bc32217d11913d9c3a9cc83b9e7d199a2a',
  },
  'v1.17.13': {
    'linux-amd64': '25824bf20d8d9501e9b6cabdd6bd25ec10cc649d4e3155dba86037f57bba842e',
    'linux-arm64': '9d62bb6f21a64fd464237b7c81e45075e2ce0a83b6e13c54a6539c076f3b536f',
  },
  'v1.16.15': {
    'linux-amd64': 'e8913069293156ddf55f243814a22d2384fc18b165efb6200606fdeaad146605',
    'linux-arm64': '74719f137dc6d589a3b8a667bcb0f3c57eebd8f050dd2f7ad5b59ceb892a7b99',
  },
  'v1.15.11': {
    'linux-amd64': '4b9053d6ffd34c68a16af1d99855e68d27b7578f75382f19648d425f29f0fbc5',
    'linux-arm64': 'f0d871bf705f756df5fb01ce68847517d396f3ec2593b9f9b537379eb5f96532',
  },
};
