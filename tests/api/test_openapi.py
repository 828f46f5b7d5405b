import re

from openapi_spec_validator import validate

from annotator.web.app import create_app


def test_the_description_is_valid_and_has_every_route_of_the_api(task, serve):
    document = serve().stranger().get("/openapi.json").json()
    validate(document)
    described = {operation["operationId"] for path in document["paths"].values() for operation in path.values()}
    rules = create_app(task.open()).url_map.iter_rules()
    assert {rule.endpoint.replace(".", "_") for rule in rules if re.search("/(api|v1)/", rule.rule)} <= described
    body = document["paths"]["/v1/personas"]["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
    assert document["components"]["schemas"][body.rpartition("/")[2]]["required"] == ["brief"]
