package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** The provider whose tokens a listener accepts. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record OAuth(
    @JsonPropertyDescription("The provider's URL, exactly as in its tokens' iss claim.") @Required
        String issuer,
    @JsonPropertyDescription("What a token's aud claim must contain.") @Required String audience,
    @JsonPropertyDescription("The claim that names the client in ACLs. Default: sub.")
        @Nullable String principalClaim,
    @JsonPropertyDescription(
            "The URL of the provider's keys. Default: the jwks_uri that the issuer announces.")
        @Nullable String jwksUrl,
    @JsonPropertyDescription(
            "A Secret whose ca.crt signs the provider's certificate. Default: the public CAs.")
        @Nullable String caSecret) {}
