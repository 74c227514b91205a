"""The HTTP service and its page."""

from hedona.core.errors import require_extra

require_extra("serve", "The service", "fastapi", "uvicorn", "httptools", "python_multipart")
