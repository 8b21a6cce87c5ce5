/** Access to what lies behind a session, for Rondo's own packages. */
@NullMarked
package ai.rondo.internal.session;

import org.jspecify.annotations.NullMarked;
