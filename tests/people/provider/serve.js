// An OpenID Connect provider on loopback. It prints its address, then reads the redirect addresses from a line.
// Any password logs in. The login is the subject and, after any "name/", the email, which is verified
// unless the name is "unverified".
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);

const input = createInterface({ input: process.stdin }).on("close", () => process.exit());
const [line] = await once(input, "line");
const provider = new Provider(issuer, {
  clients: [{ client_id: "herdline", client_secret: "the client's secret", redirect_uris: line.split(" ") }],
  claims: { email: ["email", "email_verified"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: sub.split("/").pop(), email_verified: !sub.startsWith("unverified/") }),
  }),
});
server.on("request", provider.callback());
console.log("ready");
