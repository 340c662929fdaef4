"""Routes for long work."""

from fastapi import APIRouter

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])
