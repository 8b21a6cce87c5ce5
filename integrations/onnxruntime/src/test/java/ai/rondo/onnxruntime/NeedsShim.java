package ai.rondo.onnxruntime;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIf;

/**
 * Marks tests that run only in a build with the shim. In one that should have it, they run and
 * fail.
 */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
    value = "ai.rondo.onnxruntime.Fixtures#hasShim",
    disabledReason = "the build found no C compiler for this platform")
public @interface NeedsShim {}
