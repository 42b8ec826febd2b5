from chromium import browser  # noqa: F401
