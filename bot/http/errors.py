"""Every HTTP door reports a failure as `{"error": {"code", "message"}}`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from council_core.errors import BadInput, CouncilError
from council_core.names import storable
from council_core.runs.snapshot import Problem

STATUS_BY_CODE = {
    "bad_input": 400,
    "too_few_seats": 400,
    "unreadable": 400,
    "not_signed_in": 401,
    "too_few_credits": 402,
    "not_allowed": 403,
    "not_in_plan": 403,
    "not_found": 404,
    "conflict": 409,
    "over_limit": 413,
    "too_often": 429,
    "no_answer": 502,
}
_UNAVAILABLE = 503


class ErrorBody(BaseModel):
    error: Problem


def error_response(problem: Problem, status: int | None = None) -> JSONResponse:
    status = status or STATUS_BY_CODE.get(problem.code, _UNAVAILABLE)
    error = {"code": problem.code, "message": storable(problem.message)}
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": error}, status, challenge)


def report_errors(app: FastAPI) -> None:
    @app.exception_handler(CouncilError)
    async def ours(_: Request, error: CouncilError) -> JSONResponse:
        return error_response(Problem.of(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return error_response(Problem.of(BadInput("; ".join(causes)[:2000])))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        codes = (code for code, status in STATUS_BY_CODE.items() if status == error.status_code)
        problem = Problem(code=next(codes, BadInput.code), message=error.detail)
        response = error_response(problem, error.status_code)
        response.headers.update(error.headers or {})
        return response
