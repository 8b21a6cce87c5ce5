/**
 * The Java side of the native kernels. The C holds arithmetic only: each class here checks every
 * range with {@code Ranges}, and cuts its work into short calls.
 */
@NullMarked
package ai.rondo.internal.jni;

import org.jspecify.annotations.NullMarked;
