/* embree.h: one way to cast rays with Embree 3 and 4, whose queries differ. */
#pragma once

#include <stddef.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>

#define BN_EMBREE_FILTERS_BY_QUERY RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS
typedef struct RTCRayQueryContext bn_embree_context;

/* In these three, `filter` may be NULL; it is handed `context`, which need not be initialised. */
static inline void bn_embree_intersect(RTCScene scene, bn_embree_context *context,
                                       RTCFilterFunctionN filter, struct RTCRayHit *ray) {
    rtcInitRayQueryContext(context);
    struct RTCIntersectArguments arguments = {RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER,
                                              RTC_FEATURE_FLAG_ALL, context, filter};
    rtcIntersect1(scene, ray, &arguments);
}

static inline void bn_embree_occlude(RTCScene scene, bn_embree_context *context,
                                     RTCFilterFunctionN filter, struct RTCRay *ray) {
    rtcInitRayQueryContext(context);
    struct RTCOccludedArguments arguments = {RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER,
                                             RTC_FEATURE_FLAG_ALL, context, filter};
    rtcOccluded1(scene, ray, &arguments);
}

static inline void bn_embree_intersect_packet(RTCScene scene, bn_embree_context *context,
                                              RTCFilterFunctionN filter, const int *valid,
                                              struct RTCRayHit16 *rays) {
    rtcInitRayQueryContext(context);
    struct RTCIntersectArguments arguments = {RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER |
                                                  RTC_RAY_QUERY_FLAG_COHERENT,
                                              RTC_FEATURE_FLAG_ALL, context, filter};
    rtcIntersect16(valid, scene, rays, &arguments);
}
#else
#include <embree3/rtcore.h>

#define BN_EMBREE_FILTERS_BY_QUERY RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION
typedef struct RTCIntersectContext bn_embree_context;

static inline void bn_embree_intersect(RTCScene scene, bn_embree_context *context,
                                       RTCFilterFunctionN filter, struct RTCRayHit *ray) {
    rtcInitIntersectContext(context);
    context->filter = filter;
    rtcIntersect1(scene, context, ray);
}

static inline void bn_embree_occlude(RTCScene scene, bn_embree_context *context,
                                     RTCFilterFunctionN filter, struct RTCRay *ray) {
    rtcInitIntersectContext(context);
    context->filter = filter;
    rtcOccluded1(scene, context, ray);
}

static inline void bn_embree_intersect_packet(RTCScene scene, bn_embree_context *context,
                                              RTCFilterFunctionN filter, const int *valid,
                                              struct RTCRayHit16 *rays) {
    rtcInitIntersectContext(context);
    context->filter = filter;
    context->flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    rtcIntersect16(valid, scene, context, rays);
}
#endif
