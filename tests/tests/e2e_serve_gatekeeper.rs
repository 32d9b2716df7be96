//! The real `opa` evaluates the generated template against the running provider.

use forewarn_tests::cluster::tool;
use forewarn_tests::requests::*;
use forewarn_tests::server::{Authority, Server, only_core};
use forewarn_tests::{Folder, Run};
use serde_json::{Value, json};

/// Gatekeeper's built-in, in Rego: the same request over mutual TLS, and the shape that its code
/// gives the reply. The status is 0, as for a cached reply, and another key's item comes first.
const EXTERNAL_DATA: &str = r#"package forewarn

external_data(question) = reply {
  answer := http.send({
    "method": "POST", "url": input.url, "raise_error": false, "timeout": "60s",
    "body": {"apiVersion": "externaldata.gatekeeper.sh/v1beta1", "kind": "ProviderRequest", "request": {"keys": question.keys}},
    "tls_ca_cert_file": "ca.pem", "tls_client_cert_file": "client.crt", "tls_client_key_file": "client.key",
  })
  question.provider == "forewarn"
  reply := converted(answer)
}

converted(answer) = {"responses": null, "errors": null, "status_code": 500, "system_error": answer.error.message}

converted(answer) = {
  "responses": array.concat(
    [["other", {"violations": [{"msg": "of another key", "details": {}}]}]],
    [[item.key, item.value] | item := answer.body.response.items[_]]),
  "errors": [[item.key, item.error] | item := answer.body.response.items[_]],
  "status_code": 0,
  "system_error": object.get(answer.body.response, "systemError", ""),
} { not answer.error }
"#;

#[test]
#[ignore = "make e2e"]
fn opa_evaluates_the_template_against_the_provider() {
    let authority = Authority::named("ca");
    let (certificate, key) = authority.issue();
    let files = [("ca.pem", authority.pem()), ("client.crt", certificate), ("client.key", key)];
    let folder = Folder::with(files.into_iter().chain([("context.json", stack_hub().to_string())]));
    let yaml =
        folder.forewarn(&["manifests", "--engine=gatekeeper", "--ca-bundle=ca.pem", &only_core()]).stdout;
    let rego = of_kind(&documents(&yaml), "ConstraintTemplate")["spec"]["targets"][0]["rego"].clone();
    folder.write("template.rego", rego.as_str().unwrap());
    folder.write("gatekeeper.rego", EXTERNAL_DATA);
    let flags = [&*only_core(), "--context=context.json", "--client-ca=ca.pem"];
    let server = Server::with_tls(folder, &authority, &flags);

    let evaluate = |rule: &str, review: &Value, reports_errors: bool, path: &str| {
        let url = format!("https://{}{path}", server.address);
        let input = json!({"review": review, "parameters": {"reportErrors": reports_errors}, "url": url});
        let mut opa = tool("opa");
        opa.current_dir(server.folder.path()).args(["eval", "--v0-compatible", "--stdin-input"]);
        opa.args(["--data=template.rego", "--data=gatekeeper.rego", &format!("data.forewarn.{rule}")]);
        let run = Run::with_input(&mut opa, input.to_string().as_bytes());
        assert_eq!(run.code, 0, "{run:#?}");
        run.json()["result"][0]["expressions"][0]["value"].clone()
    };
    let policies = |review: &Value| {
        let violations = evaluate("violation", review, true, "/gatekeeper");
        let first_word = |it: &Value| it["msg"].as_str().unwrap().split(' ').next().unwrap().to_owned();
        violations.as_array().unwrap().iter().map(first_word).collect::<Vec<_>>().join(",")
    };
    let (sound, broken) = (control_plane_set("Active", Some("D8")), control_plane_set("Active", None));
    let breaking = update(&sound, &broken);
    assert_eq!(policies(&breaking), CONTROL_PLANE);
    assert_eq!(policies(&json!({"kind": breaking["kind"], "object": broken})), CONTROL_PLANE, "an audit");
    assert_eq!(policies(&create(&cloud_config(Some("vmss")))), VM_TYPE);
    let updating = ask_for(&cluster_version(), json!({"version": "4.14.3"}));
    assert!(policies(&updating).contains(VM_TYPE));
    assert_eq!(policies(&update(&broken, &sound)), "");
    assert_eq!(policies(&update(&broken, &with(&broken, "/metadata/labels/team", "a"))), "");
    assert_eq!(policies(&with(&breaking, "/operation", "DELETE")), "");
    assert_eq!(policies(&with(&breaking, "/userInfo/username", "system:serviceaccount:openshift-a:b")), "");

    let calls = || server.metric(r#"forewarn_requests_total{endpoint="gatekeeper",outcome="answered"}"#);
    let before = calls();
    assert_eq!(policies(&create(&with(&cloud_config(Some("vmss")), "/metadata/name", "another"))), "");
    assert_eq!(calls(), before, "an object that nothing gates is not sent");

    let retried = with(&with(&breaking, "/uid", "2"), "/object/metadata/resourceVersion", "9");
    assert_eq!(evaluate("key", &retried, true, ""), evaluate("key", &breaking, true, ""));

    let unreadable = with(&breaking, "/object/apiVersion", 7);
    assert_eq!(policies(&unreadable), "forewarn");
    assert_eq!(evaluate("violation", &unreadable, false, "/gatekeeper"), json!([]));

    // A client that the provider does not know fails in the handshake.
    let (certificate, key) = Authority::named("ca").issue();
    server.folder.write("client.crt", certificate);
    server.folder.write("client.key", key);
    assert_eq!(policies(&breaking), "forewarn");
    assert_eq!(evaluate("violation", &breaking, false, "/gatekeeper"), json!([]));
}
