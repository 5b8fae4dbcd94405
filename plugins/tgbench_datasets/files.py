"""The pinned files of the real corpora and of the tagger."""

from textgen_bench import Download

_TEXYGEN = (
    "https://raw.githubusercontent.com/geek-ai/Texygen/3104e22ac75f3cc2070da2bf5e2da6d2bef149ad"
)
_CRANFIELD = (
    "https://raw.githubusercontent.com/nating/lucene-search-engine/"
    "c9f45209489f56f0a102fcdc0daa3cfe0d91f7f7/cran"
)

COCO_TRAIN = Download(
    path="coco/image_coco.txt",
    url=f"{_TEXYGEN}/data/image_coco.txt",
    sha256="2c0fd1f0f43aac6a9dc3926a535516ccf395de535e15ac1fd17cd569420736f5",
)
COCO_TEST = Download(
    path="coco/test_coco.txt",
    url=f"{_TEXYGEN}/data/testdata/test_coco.txt",
    sha256="72e25c9fb4d2cd43182ac602c92f6ffc377762147f9709572943b0b09174bcae",
)
CRANFIELD_DOCUMENTS = Download(
    path="cranfield/cran.all.1400",
    url=f"{_CRANFIELD}/cran.all.1400",
    sha256="b234544b6ceccd131520df4a3cb6d42aee6576eb577933d047e722bbfe7b0b09",
)
CRANFIELD_QUERIES = Download(
    path="cranfield/cran.qry",
    url=f"{_CRANFIELD}/cran.qry",
    sha256="99578ceb88941ef89c14faf7c63c23776a376d8fba319b990f01d0c601d8b03f",
)
CRANFIELD_JUDGMENTS = Download(
    path="cranfield/cranqrel",
    url=f"{_CRANFIELD}/cranqrel",
    sha256="92e54b58dac0b980152178f350d892fae66c8a239b8a11715b835fb8d2f6bc0e",
)

TAGGER_PACKAGE = "en_core_web_sm"
TAGGER = Download(
    path="spacy/en_core_web_sm-3.8.0",
    url="https://github.com/explosion/spacy-models/releases/download/"
    "en_core_web_sm-3.8.0/en_core_web_sm-3.8.0-py3-none-any.whl",
    sha256="1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85",
    folder_in_zip="en_core_web_sm/en_core_web_sm-3.8.0",
)

NEWS_TRAIN = Download(
    path="emnlp-news/emnlp_news.txt",
    url=f"{_TEXYGEN}/data/emnlp_news.txt",
    git_blob_sha1="538653e5f946b6f76e2b729c5aaa7507152354a3",
)
NEWS_TEST = Download(
    path="emnlp-news/test_emnlp.txt",
    url=f"{_TEXYGEN}/data/testdata/test_emnlp.txt",
    sha256="03c646d08f766f4140443db4419b1f0ee292bc0db514208873e9f2e166b95bd2",
)
NEWS_VALID = Download(
    path="emnlp-news/valid.txt",
    url="https://raw.githubusercontent.com/pclucas14/GansFallingShort/"
    "e6be915b1aed7843d83f7d543bfb8de9f3d3461f/real_data_experiments/data/news/valid.txt",
    sha256="e66a6fdd1f6cb15cb8f851051e5c49062270e0de1e69213289ce50b88a1d7281",
)
