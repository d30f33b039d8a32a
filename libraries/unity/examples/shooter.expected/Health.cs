using UnityEngine;
using UnityEngine.Events;

namespace Shooter
{
    [DisallowMultipleComponent]
    public class Health : MonoBehaviour
    {
        [SerializeField, Range(0f, 100f)] private float points = 100f;
        [SerializeField] private bool shielded = true;
        [SerializeField] private UnityEvent died = new UnityEvent();

        public float Points => points;
        public UnityEvent Died => died;

        public void Hurt(float amount)
        {
            if (shielded)
            {
                shielded = false;
            }
            else
            {
                points = Mathf.Clamp(points - amount, 0f, 100f);
            }
            if (points <= 0)
            {
                died.Invoke();
                Destroy(gameObject);
            }
        }

        public void Refill()
        {
            points = 100;
            Debug.Log("Refilled", this);
        }
    }
}
