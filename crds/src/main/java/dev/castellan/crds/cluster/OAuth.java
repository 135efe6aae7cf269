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
    @JsonPropertyDescription("What a token's aud claim must contain.") @Nullable String audience,
    @JsonPropertyDescription("The claim that names the client in ACLs. Default: sub.")
        @Nullable String principalClaim,
    @JsonPropertyDescription("Where the provider's keys are. Default: as the issuer announces.")
        @Nullable String jwksUrl,
    @JsonPropertyDescription("A Secret whose ca.crt signs the provider's certificate.")
        @Nullable String caSecret) {}
