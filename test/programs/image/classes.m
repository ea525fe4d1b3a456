/* Objective-C metadata, and the segments that Apple's own libraries use. */
__attribute__((objc_root_class))
@interface Root {
    void *isa;
    long count;
}
+ (id)make;
- (long)count;
@end

@protocol Counted
- (long)count;
@end

@interface Leaf : Root <Counted>
@end

@implementation Root
+ (void)load {}
+ (id)make { return (id)@"text"; }
- (long)count { return count; }
@end

@implementation Leaf
- (long)count { return [super count] + [[Root make] count] + (long)@protocol(Counted); }
@end

@implementation Root (Extra)
- (void)extra {}
@end

void *in_dirty __attribute__((section("__DATA_DIRTY,__data"))) = &in_dirty;
void *in_auth __attribute__((section("__AUTH,__data"))) = &in_auth;
void *in_own_segment __attribute__((section("__MINE,__cfstring"))) = &in_own_segment;
void *in_full_name __attribute__((section("__DATA,sixteen_letters_"))) = &in_full_name;
void *in_data_const __attribute__((section("__DATA_CONST,__unknown"))) = &in_data_const;
