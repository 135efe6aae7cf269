/** An S3 bucket, through the AWS SDK. */
@NullMarked
package dev.castellan.backup.store;

import org.jspecify.annotations.NullMarked;
